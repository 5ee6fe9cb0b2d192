"""The plots of the HTML page. Nothing is computed, and Matplotlib is not imported, until one is drawn."""
