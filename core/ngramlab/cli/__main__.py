"""`python -m ngramlab.cli`, for where the `ngramlab` script is not on the path."""

from ngramlab.cli import main

if __name__ == "__main__":
    main(prog_name="ngramlab")
