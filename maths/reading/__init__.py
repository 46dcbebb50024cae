"""From tokens to records: an Expression, an Answer, a Question and a WorkedSolution."""
