"""The rules of grammar that the starter of release 0.1.0 searched under. No recipe uses them.

Folders saved from that starter have `guarded` set, and each rule bears on their output, so none may change.
"""
