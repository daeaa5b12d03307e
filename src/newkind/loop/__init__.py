"""The steps behind `Model`, where the store, the encoder and the method meet."""
