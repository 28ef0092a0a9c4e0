"""A class report as pages and tables, and the folder that holds them."""
