"""How fast newkind is: against its peers, and through each of its interfaces."""
