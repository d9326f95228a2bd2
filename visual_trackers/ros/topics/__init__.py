"""What nodes listen to and publish: cameras, results, markers and diagnostics."""
