"""What a teacher needs beside a solution: hints."""
