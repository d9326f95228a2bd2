# A figure particular to one tracking method.
string name
float32 value
