/* symdim: exact symbolic dimensions for tensors. This header includes all the others. */
#ifndef SYMDIM_SYMDIM_H
#define SYMDIM_SYMDIM_H

#include <symdim/compiler.h>
#include <symdim/context.h>
#include <symdim/evaluator.h>
#include <symdim/expr.h>
#include <symdim/fold.h>
#include <symdim/graph.h>
#include <symdim/model.h>
#include <symdim/node.h>
#include <symdim/notes.h>
#include <symdim/plan.h>
#include <symdim/prove.h>
#include <symdim/reshape.h>
#include <symdim/tensor.h>

#endif
