"""What follows the results: criteria, conclusions, appendices, checklists and sources."""
