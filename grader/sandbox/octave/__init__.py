"""Runs .m files: a worker is confined as usual, and then becomes `octave-cli`."""
