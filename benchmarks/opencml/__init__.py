"""The tables of the OpenCML paper, reproduced beside the default method."""
