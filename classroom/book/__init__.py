"""The class book: one SQLite file with a teacher's classes, worksheets, marks and rulings.

Each module's functions take a connection that `Book.reading` or `Book.writing` has put in a transaction.
"""
