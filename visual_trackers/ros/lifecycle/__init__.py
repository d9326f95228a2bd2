"""The managed node, its parameters and its process: the only code that touches rclpy's private parts."""
