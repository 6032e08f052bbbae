"""The study: its schema, its file, its rules, and flags or arguments as one. It loads no numerical library."""
