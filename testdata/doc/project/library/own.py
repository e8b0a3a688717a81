DOCUMENTATION = """
module: own
short_description: A module of the project
description: Does nothing.
"""
