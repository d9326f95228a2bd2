"""Programs that drive the nodes: the demo, the latency probes and the generator of the reference."""
