"""Values as plain data: the one form in which gold and answers cross process boundaries."""
