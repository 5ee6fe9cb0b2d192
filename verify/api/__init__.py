"""The public calls. A verdict is made here, from the checker's answer alone."""
