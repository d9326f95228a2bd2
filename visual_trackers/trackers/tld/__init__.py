"""TLD: tracking, learning and detection (Kalal, Matas, Mikolajczyk: CVPR 2010, PAMI 2012)."""
