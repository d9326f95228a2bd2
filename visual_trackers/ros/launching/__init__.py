"""What the launch files share. It runs in the launch process, whose Python may lack our pip packages."""
