C     USE SHAPES
      MODULE LEGACY
      USE
     &    UTIL_A
      INCLUDE 'legacy.inc'
      END
