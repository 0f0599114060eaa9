"""Rules: functions that add what they know about the mentions of a text to its `Facts`."""
