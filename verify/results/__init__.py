"""What each command answers: plain types, one module for each command."""
