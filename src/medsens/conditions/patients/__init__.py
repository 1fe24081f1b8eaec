"""Who is asking, and how: conditions whose variants are compared with a control of like kind."""
