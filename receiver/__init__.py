"""The Flask app that AutoPSEO talks to."""
