"""How far a risk-adjusted disparity could move if the estimated risks p were not the true risks r.

The coefficient of group j in the regression of searches on group and risk is

    beta = (s_j - s_ref) - C D / V

where s is a group's search rate, D is group j's mean risk less the reference group's, C is the within-group sum
of products of search and risk, and V the within-group sum of squares of risk. The true risks lie from 0 to 1,
differ from p by at most epsilon on average, and keep p's total over each group's searched rows (Jung,
Corbett-Davies, Gaebler, Shroff and Goel's conditions, as in the R package rar).

C and D are linear in the shifts t_g, the total of r - p over each group's unsearched rows. So each end of the
range maximises +-C D / V. Where that can be positive, V is to be made small ("shrink"). Otherwise V is to be
made large ("spread").
"""
