"""Tables of answers in the shapes that people keep them in.

a row for each answer       task, worker, answer
a row for each task         a column for each worker
a row for each worker       a column for each task or question, as from Google Forms
a file for each worker      task, answer
"""
