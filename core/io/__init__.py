"""Reading and writing text files, tables, workbooks and JSON records."""
