"""`kemrp web`: the pages as a site with three places: Solve, Worksheets and Classes.

Every address gives a whole page. A form changes the book and is sent back to its page, and htmx then updates what is
on the screen to match. The routes are private to the pages, and are not an API.
"""
