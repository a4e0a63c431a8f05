// Lets one kernel source compile as OpenCL C, CUDA and HIP.
#ifdef __OPENCL_C_VERSION__
#define KERNEL kernel
#define DEVICE
#define REQUIRE(x, y) __attribute__((reqd_work_group_size(x, y, 1)))
#define GLOBAL global
#define LOCAL local
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define LOCAL_ID(d) get_local_id(d)
#define GROUP_ID(d) get_group_id(d)
#define LOCAL_SIZE(d) get_local_size(d)
#define NUM_GROUPS(d) get_num_groups(d)
#define GLOBAL_ID(d) get_global_id(d)
#define GLOBAL_SIZE(d) get_global_size(d)
#define ATOMIC_ADD(p, v) atomic_add(p, v)
#else
typedef unsigned short ushort;
typedef unsigned uint;
typedef __SIZE_TYPE__ size_t;
struct alignas(8) uint2 {
  uint x, y;
};
struct alignas(16) uint4 {
  uint x, y, z, w;
};
#define KERNEL extern "C" __attribute__((global))
#define DEVICE __attribute__((device))
#define REQUIRE(x, y)
#define GLOBAL
#define LOCAL __attribute__((shared))
#define ALONG(prefix, d) ((uint)((d) == 0 ? prefix##x() : prefix##y()))
#ifdef __HIP__
#define BARRIER() __builtin_amdgcn_s_barrier()
#define LOCAL_ID(d) ALONG(__builtin_amdgcn_workitem_id_, d)
#define GROUP_ID(d) ALONG(__builtin_amdgcn_workgroup_id_, d)
// As in HIP's library, which allows for a partial last block.
#define HIDDEN(type, offset) (*(__attribute__((address_space(4))) type *)(HIDDEN_ARGUMENTS + (offset)))
#define HIDDEN_ARGUMENTS ((__attribute__((address_space(4))) char *)__builtin_amdgcn_implicitarg_ptr())
#define LOCAL_SIZE(d) ((uint)HIDDEN(ushort, GROUP_ID(d) < HIDDEN(uint, 4 * d) ? 12 + 2 * d : 18 + 2 * d))
#define NUM_GROUPS(d) (HIDDEN(uint, 4 * d) + (HIDDEN(ushort, 18 + 2 * d) != 0))
#else
#define BARRIER() __syncthreads()
#define LOCAL_ID(d) ALONG(__nvvm_read_ptx_sreg_tid_, d)
#define GROUP_ID(d) ALONG(__nvvm_read_ptx_sreg_ctaid_, d)
#define LOCAL_SIZE(d) ALONG(__nvvm_read_ptx_sreg_ntid_, d)
#define NUM_GROUPS(d) ALONG(__nvvm_read_ptx_sreg_nctaid_, d)
#endif
#define GLOBAL_ID(d) (GROUP_ID(d) * LOCAL_SIZE(d) + LOCAL_ID(d))
#define GLOBAL_SIZE(d) (NUM_GROUPS(d) * LOCAL_SIZE(d))
#define ATOMIC_ADD(p, v) __atomic_fetch_add(p, v, __ATOMIC_RELAXED)
#endif
