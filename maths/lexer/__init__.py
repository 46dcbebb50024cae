"""From text to tokens. Every regular expression over mathematical text is in this folder."""
