"""One module for each command, whose function ``run`` is the command. Each imports the library inside ``run``."""
