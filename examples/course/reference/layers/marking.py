SEED = "0c19967d60b01f2bd1accacc3b2c184f"
