"""The steps behind `Model`, where the file, the encoder and the method meet."""
