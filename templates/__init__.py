"""The default theme. A package only so that it ships in the wheel and can be found."""
