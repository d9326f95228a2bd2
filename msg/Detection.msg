Box box
float32 score  # 0 to 1.
string label   # The name of its class.
