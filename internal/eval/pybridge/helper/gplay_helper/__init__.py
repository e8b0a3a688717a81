"""Runs Python plugins for gplay on the controller. server.py is where it starts."""
