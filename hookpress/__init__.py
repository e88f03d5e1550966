"""The command line, the worker that joins the parts, and publishing."""
