"""A classifier of moving regions that goes on co-training online (Javed, Ali, Shah: CVPR 2005)."""
