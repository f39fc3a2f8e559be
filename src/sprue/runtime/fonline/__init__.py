"""What only FOnline's engine does with a live model."""
