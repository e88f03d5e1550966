"""Turns content/ into public/."""
