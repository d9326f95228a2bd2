"""A simulated robot among walking people, for the demo and the benchmark. Rendering needs MuJoCo."""
