"""What marked work says about a class or a student: mistakes, weak steps and mastery."""
