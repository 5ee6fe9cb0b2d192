"""``python -m verify`` is the ``hcverify`` command."""

from verify.cli.app import main

if __name__ == "__main__":
    main()
