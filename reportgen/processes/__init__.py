"""Other processes, for work that holds the interpreter's lock: loading libraries, drawing and writing.

They only save time. Without them the same work is done in the caller's process, which is all that the Python API uses.
"""
