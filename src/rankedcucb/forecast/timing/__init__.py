"""How finds change with time: recovery after a visit, seasons, and drift.

Each is a factor on the intensity, and each is left out unless the records clearly show it. They are
fitted with a quick stand-in for the locations' rates, before the full model of those.
"""
