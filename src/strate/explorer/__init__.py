"""The server behind `strate explore`. It does all the mathematics; `page/` only draws."""
