#include "scope_profiler.inc"
      PROGRAM FIXED
      USE SCOPE_PROFILER
      CALL SP_INIT('t')
      SCOPE_BEGIN('OUTER')
      CALL SP_BEGIN(SP_REGION('INNER'))
      CALL SP_END(SP_REGION('INNER'))
      SCOPE_END('OUTER')
      CALL SP_FINALIZE()
      END
