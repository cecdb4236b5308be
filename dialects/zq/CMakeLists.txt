nttc_add_dialect(Zq)
