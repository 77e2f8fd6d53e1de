#include "audio.h"

/* Every tap starts at zero, so value numbering first assumes that they all stay zero.
 * Each sweep over the loop disproves that for just one more tap. */
int drain_delay(void) {
  int t0 = 0, t1 = 0, t2 = 0, t3 = 0, t4 = 0, t5 = 0, t6 = 0, t7 = 0;
  int t8 = 0, t9 = 0, t10 = 0, t11 = 0, t12 = 0, t13 = 0, t14 = 0, t15 = 0;
  int t16 = 0, t17 = 0, t18 = 0, t19 = 0, t20 = 0, t21 = 0, t22 = 0, t23 = 0;
  int t24 = 0, t25 = 0, t26 = 0, t27 = 0, t28 = 0, t29 = 0, t30 = 0, t31 = 0;
  for (int sample; (sample = next_sample()) != 0;) {
    t0 = t1, t1 = t2, t2 = t3, t3 = t4, t4 = t5, t5 = t6, t6 = t7, t7 = t8;
    t8 = t9, t9 = t10, t10 = t11, t11 = t12, t12 = t13, t13 = t14, t14 = t15, t15 = t16;
    t16 = t17, t17 = t18, t18 = t19, t19 = t20, t20 = t21, t21 = t22, t22 = t23, t23 = t24;
    t24 = t25, t25 = t26, t26 = t27, t27 = t28, t28 = t29, t29 = t30, t30 = t31, t31 = sample;
  }
  return t0;
}
