"""What a teacher needs beside a solution: hints, the marks of a class, and practice."""
