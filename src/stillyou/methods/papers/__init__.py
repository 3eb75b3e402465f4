"""The methods of three papers. Each module says where its paper is silent and what was chosen.

- Gait: Pisani, Lorena and de Carvalho, "Adaptive Algorithms in Accelerometer Biometrics", 2014.
- Touch: Putri, Liang, Pramono and Rahmadwati, "Optimized Active Learning for User's Behavior
  Modelling based on Non-Intrusive Smartphone", 2017.
- ECG: Coutinho, Fred and Figueiredo, "ECG-Based Continuous Authentication System Using Adaptive
  String Matching", 2011.
"""
