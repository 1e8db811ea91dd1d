# Compiled code folds a constant in, so each new value of that throws the code away.
module Rates
  TAX = 1
end

def price(quantity)
  total = 0
  while quantity > 0
    total += quantity * Rates::TAX
    quantity -= 1
  end
  total
end

def change_tax(value)
  Rates.send(:remove_const, :TAX)
  Rates.const_set(:TAX, value)
end

puts 'READY'
$stdout.flush
1.step do |round|
  30.times do
    200.times { price(100) }
    sleep 0.005
  end
  change_tax(round % 7)
end
