"""Words and numbers as text, the same in findings, tables, figures and the terminal."""
