"""What every layer shares: settings, errors, limits and the records that a run gives back."""
